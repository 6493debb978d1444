// Package policies embeds the Casbin model and the platform rules that apply
// when the configuration names no folder of its own.
package policies

import _ "embed"

// Model is the Casbin model.
//
//go:embed model.conf
var Model string

// Platform is the shipped platform.csv.
//
//go:embed platform.csv
var Platform []byte

// Cases is the shipped cases.yaml.
//
//go:embed cases.yaml
var Cases []byte
