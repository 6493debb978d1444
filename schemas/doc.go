// Package schemas holds the JSON Schemas of plugin.yaml and gatehouse.yaml, for
// editors. Its test writes them from the Go types and their comments:
//
//	go test ./schemas -update
package schemas
