// Package drift is how every driver says that an object is not as it was made.
package drift

// Problem is the way in which an object differs.
type Problem string

// A program that has ended, and that nothing starts again, is Missing.
const (
	Missing Problem = "missing"
	Edited  Problem = "edited"
)

// Finding is one object that differs.
type Finding struct {
	// Object names it as its own system does, such as "Deployment dcae/dep-tca".
	Object  string
	Problem Problem
	// Detail is one line, such as "replicas is 0, not 2". It holds no value that may be a secret.
	Detail string
}
