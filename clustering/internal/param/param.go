// Package param checks the parameters of algorithms.
package param

import "fmt"

// Within returns an error that names the parameter unless low ≤ value ≤ high.
func Within[N int | float64](name string, value, low, high N) error {
	if value >= low && value <= high {
		return nil
	}
	return fmt.Errorf("%s must be from %v to %v, not %v", name, low, high, value)
}
