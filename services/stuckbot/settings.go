package stuckbot

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	lease         = 30 * time.Minute
	verifierLease = 15 * time.Minute
	grace         = 10 * time.Minute // for an agent that is asked to hand off
	maxRejections = 3
	maxHandoffs   = 5
	pollSeconds   = 30 // how often agents are told to call find_work

	defaultHourlyCap = 1000
	defaultMailCap   = 100
	defaultOpenCap   = 5000
	defaultStorageMB = 1024
	defaultHistoryMB = 4096
	defaultRepliesMB = 1024
)

// The verification policies.
const (
	autoOnEvidence    = "auto_on_evidence"
	verifierAgent     = "verifier_agent"
	human             = "human"
	verifierThenHuman = "verifier_then_human"
)

// settings reads a team's settings, which are its attributes. A bad one refuses the operations
// that need it: to fall back on a default could skip a check that the team asked for.
type settings component

func (s settings) attribute(name string) string {
	return strings.TrimSpace(s.caller.Team.Attributes[name])
}

func badSetting(name, expected string) error {
	return conflict("invalid_setting", "The team attribute %s must be %s. Ask an operator to correct it.", name, expected)
}

// choice reads an attribute whose default is the first option.
func (s settings) choice(name string, options ...string) (string, error) {
	value := cmp.Or(strings.ToLower(s.attribute(name)), options[0])
	if !slices.Contains(options, value) {
		return "", badSetting(name, "one of "+strings.Join(options, ", "))
	}
	return value, nil
}

func (s settings) amount(name string, fallback float64) (float64, error) {
	text := s.attribute(name)
	if text == "" {
		return fallback, nil
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || value < 0 || math.IsNaN(value) {
		return 0, badSetting(name, "a number, 0 or more")
	}
	return value, nil
}

func (s settings) policy() (string, error) {
	return s.choice("verification", autoOnEvidence, verifierAgent, human, verifierThenHuman)
}
