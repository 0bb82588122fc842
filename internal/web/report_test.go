package web

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/schemas"
)

// reportOf returns the report of what feed gives the rig.
func reportOf(r *rig, feed func()) string {
	report := NewReport()
	r.also = report.Add
	feed()
	var page strings.Builder
	require.NoError(r.t, report.Write(&page, markupName, r.pipeline))
	return page.String()
}

func numberedFeatures(count int) (features []string) {
	for i := range count {
		features = append(features, fmt.Sprintf("f%04d", i))
	}
	return features
}

func TestAReportHoldsNamesAsTextOnly(t *testing.T) {
	r := newRig(t, nil, markupName, "b")
	page := reportOf(r, func() { r.feedUntilStrayed("", markupName) })
	assert.Contains(t, page, `"sensor":"\u003c/script\u003e`)
	assert.Equal(t, 2, strings.Count(page, "<script"))
	assert.NotContains(t, page, "<img")
}

func TestAReportOfTheWidestReadingsIsSmall(t *testing.T) {
	r := newRig(t, nil, numberedFeatures(schemas.MaxFeatures)...)
	page := reportOf(r, func() { r.feed("", 1000, "s00", 0) })
	assert.Contains(t, page, `"1023":[`)
	assert.Less(t, len(page), 5<<20)
}
