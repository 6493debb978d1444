package config

import "github.com/gatehouse-mcp/gatehouse/internal/yamlfile"

// Login is how people sign in. A product's settings replace its environment's.
type Login struct{}

func (c *Config) resolveLogins(yamlfile.Place) error { return nil }
