// Package conformance holds one suite for each kind of driver, which every
// implementation of that kind passes.
package conformance
