// Package clustering finds and follows clusters in a stream of points, one window at a time.
package clustering
