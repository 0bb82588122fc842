package sdstream

import (
	"slices"

	"escalier/clustering/internal/micro"
)

// A bucket is a temporal cluster feature: a power of two of points, and the time of the newest.
type bucket struct {
	micro.Feature
	newest int
}

// A histogram is an exponential histogram of cluster features, oldest first.
type histogram []bucket

// push appends the newest bucket. Whenever more than perSize buckets share a size, the oldest two
// become one, so that old points lie in few large buckets. Freed centres go to spare.
func (h *histogram) push(b bucket, perSize int, spare *[][]float64) {
	*h = append(*h, b)
	for size := b.Weight; len(*h) > perSize; size *= 2 {
		count, oldest, second := h.oldestOfSize(size)
		if count <= perSize {
			return
		}
		(*h)[second].Add(&(*h)[oldest].Feature)
		*spare = append(*spare, (*h)[oldest].Center)
		*h = slices.Delete(*h, oldest, oldest+1)
	}
}

// arrange makes a histogram of buckets in any order, such as those of two micro-clusters.
func (h *histogram) arrange(perSize int, spare *[][]float64) {
	buckets := *h
	slices.SortFunc(buckets, func(a, b bucket) int { return a.newest - b.newest })
	*h = nil
	for _, b := range buckets {
		h.push(b, perSize, spare)
	}
}

// oldestOfSize counts the buckets of a size and finds the oldest two.
func (h histogram) oldestOfSize(size float64) (count, oldest, second int) {
	for i := len(h) - 1; i >= 0; i-- {
		if h[i].Weight == size {
			count, oldest, second = count+1, i, oldest
		}
	}
	return count, oldest, second
}

// expired counts the buckets that hold no point newer than the time.
func (h histogram) expired(time int) int {
	count := 0
	for count < len(h) && h[count].newest <= time {
		count++
	}
	return count
}
