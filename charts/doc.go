// Package charts holds the tests of the Helm chart, its dashboards and alert
// rules, and the Dockerfile.
package charts
