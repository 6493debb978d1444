// Package chassis is the plumbing that the product backends share: the identity
// check, request ids, error replies, JSON bodies, cursors, uploads, downloads,
// health checks and the OpenAPI document. It knows no product and nothing of MCP.
package chassis
