package store

import "embed"

//go:embed migrations
var gatewayMigrations embed.FS

// Gateway is the schema of the gateway's own database.
var Gateway = Schema{Name: "gatehouse", Files: gatewayMigrations, OldestReader: 1}
