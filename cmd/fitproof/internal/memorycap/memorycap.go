// Package memorycap lets fitproof run under ulimit -v. It does its work as it is initialised, and its
// path sorts before those of the libraries that would use up the cap, or warn of it, as they are.
package memorycap
