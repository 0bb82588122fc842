//go:build !purego

package kernel

import "testing"

// The other tests cover the widest kernels that the processor has.
func TestAVX2KernelsAgreeToo(t *testing.T) {
	defer func(had bool) { hasAVX512 = had }(hasAVX512)
	hasAVX512 = false
	TestKernelsGiveTheBitsOfTheirPortableTwins(t)
	TestQueriesAgreeWithBruteForce(t)
}
