package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gatehouse-mcp/gatehouse/internal/yamlfile"
)

// durationFlag is a length of time, written as in the configuration.
type durationFlag struct{ target *time.Duration }

func (f durationFlag) Set(text string) error {
	return (*yamlfile.Duration)(f.target).UnmarshalText([]byte(text))
}
func (durationFlag) String() string { return "" }
func (durationFlag) Type() string   { return "duration" }

// momentFlag is a time: a date, an RFC 3339 time, or how long ago.
type momentFlag struct{ target *time.Time }

func (f momentFlag) Set(text string) (err error) {
	var ago time.Duration
	if (durationFlag{&ago}).Set(text) == nil {
		*f.target = time.Now().Add(-ago)
		return nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if *f.target, err = time.Parse(layout, text); err == nil {
			return nil
		}
	}
	return errors.New("expected how long ago (24h, 7d), a date in UTC (2030-01-31) or an RFC 3339 time")
}
func (momentFlag) String() string { return "" }
func (momentFlag) Type() string   { return "time" }

// ifGiven returns a text flag's value, or nil if the flag was left out.
func ifGiven(cmd *cobra.Command, name string) *string {
	if flag := cmd.Flags().Lookup(name); flag.Changed {
		return new(flag.Value.String())
	}
	return nil
}

// refuseEmptyFlags catches an unset shell variable, which would otherwise drop a
// filter or a limit: --creator "" must not give a service key.
func refuseEmptyFlags(cmd *cobra.Command) (err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		_, isList := flag.Value.(pflag.SliceValue)
		written := strings.TrimSpace(flag.Value.String())
		if flag.Name != "external-id" && (flag.Value.Type() == "string" && written == "" || isList && written == "[]") {
			err = fmt.Errorf("--%s is empty; give it a value, or leave it out", flag.Name)
		}
	})
	return err
}
