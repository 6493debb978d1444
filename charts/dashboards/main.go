// Command dashboards writes the chart's Grafana dashboards. It is a program of
// its own, so that the Grafana SDK stays out of the gatehouse binary.
package main

//go:generate go run .

import (
	"encoding/json"
	"log"
	"os"
	"path/filepath"
)

const folder = "../gatehouse/dashboards"

var boards = []board{overview, tools, tenants}

func main() {
	for _, b := range boards {
		if err := b.write(); err != nil {
			log.Fatal(err)
		}
	}
}

func (b board) path() string { return filepath.Join(folder, b.name+".json") }

func (b board) write() error {
	data, err := b.encode()
	if err != nil {
		return err
	}
	return os.WriteFile(b.path(), data, 0o644)
}

func (b board) encode() ([]byte, error) {
	built, err := b.builder().Build()
	if err != nil {
		return nil, err
	}
	data, err := json.MarshalIndent(built, "", "  ")
	return append(data, '\n'), err
}
