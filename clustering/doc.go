// Package clustering finds and follows clusters in a stream of points, one window at a time.
//
// A Model takes points in their own units and returns clusters with stable ids, an assignment and an
// outlier score for each point, and the transitions in the clusters' lives. It leaves the finding of
// dense places to an Algorithm; the default is in the subpackage escalier.
//
// The package does no I/O and has no clock, goroutine or global random source. The same seed and the
// same windows give the same bits on every platform, also across Snapshot and Restore.
package clustering
