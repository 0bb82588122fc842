// Package interop holds the tests that put escalier's output and deployment files before other people's software.
package interop
