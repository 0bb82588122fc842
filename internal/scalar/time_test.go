package scalar_test

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"escalier/internal/scalar"
)

func rfc3339(micros int64) string { return time.UnixMicro(micros).UTC().Format(time.RFC3339Nano) }

func TestTimes(t *testing.T) {
	rome, err := time.LoadLocation("Europe/Rome")
	require.NoError(t, err)
	for _, c := range []struct {
		times      scalar.Times
		text, want string
	}{
		{text: "2024-01-31T18:05:00Z", want: "2024-01-31T18:05:00Z"},
		{text: "2024-01-31 18:05:00.12345", want: "2024-01-31T18:05:00.12345Z"},
		{text: "2024-01-31T18:05:00.123456789+05:30", want: "2024-01-31T12:35:00.123456Z"},
		{text: "2024-01-31T18:05:00,5-0100", want: "2024-01-31T19:05:00.5Z"},
		{text: "2024-01-31 18:05:00 UTC", want: "2024-01-31T18:05:00Z"},
		{text: "2024/1/31 6:05", want: "2024-01-31T06:05:00Z"},
		{text: "2024-01-31", want: "2024-01-31T00:00:00Z"},
		{text: "2024-01-31 24:00:00", want: "2024-02-01T00:00:00Z"},
		{text: "31.01.2024 18.05.00", want: "2024-01-31T18:05:00Z"},
		{text: "31 Jan 2024 18:05", want: "2024-01-31T18:05:00Z"},
		{text: "January 31, 2024, 12:05 am", want: "2024-01-31T00:05:00Z"},
		{text: "Wed, 31 Jan 2024 18:05:00 GMT", want: "2024-01-31T18:05:00Z"},
		{text: "Wed Jan 31 18:05:00 2024", want: "2024-01-31T18:05:00Z"},
		{text: "Wed Jan 31 2024 19:05:00 GMT+0100 (Central European Standard Time)", want: "2024-01-31T18:05:00Z"},
		{text: "20240131T180500Z", want: "2024-01-31T18:05:00Z"},
		{text: "2024-01-31 19:05:00 +0100 CET", want: "2024-01-31T18:05:00Z"},
		{text: "2024-01-31T19:05+01:00[Europe/Rome]", want: "2024-01-31T18:05:00Z"},
		{scalar.Times{Zone: rome}, "2024-10-27 02:30:00 CEST", "2024-10-27T00:30:00Z"},
		{scalar.Times{Zone: rome}, "2024-10-27 02:30:00 CET", "2024-10-27T01:30:00Z"},
		{text: "2024-01-31 6:05 p.m.", want: "2024-01-31T18:05:00Z"},
		{text: "1706724300", want: "2024-01-31T18:05:00Z"},
		{text: "1706724300.25", want: "2024-01-31T18:05:00.25Z"},
		{text: "1706724300001", want: "2024-01-31T18:05:00.001Z"},
		{text: "1706724300000001", want: "2024-01-31T18:05:00.000001Z"},
		{text: "1706724300000001999", want: "2024-01-31T18:05:00.000001Z"},
		{text: "-619524000000", want: "1950-05-15T14:00:00Z"},
		{scalar.Times{Unit: scalar.Milliseconds}, "1500", "1970-01-01T00:00:01.5Z"},
		{scalar.Times{Unit: scalar.SpreadsheetDays}, "45322.75", "2024-01-31T18:00:00Z"},
		{scalar.Times{Unit: scalar.Digits}, "202401311805", "2024-01-31T18:05:00Z"},
		{scalar.Times{Order: scalar.DayFirst}, "01/02/2024", "2024-02-01T00:00:00Z"},
		{scalar.Times{Order: scalar.MonthFirst}, "01/02/24 12:30:00 PM", "2024-01-02T12:30:00Z"},
		{scalar.Times{Order: scalar.YearFirst}, "99-02-03", "1999-02-03T00:00:00Z"},
		{scalar.Times{Zone: rome}, "2024-03-31 01:59:00", "2024-03-31T00:59:00Z"},
		{scalar.Times{Zone: rome}, "2024-03-31 03:00:00", "2024-03-31T01:00:00Z"},
		{scalar.Times{Zone: rome}, "2024-03-31T03:00:00Z", "2024-03-31T03:00:00Z"},
	} {
		for range 2 { // The second time, the date is remembered.
			got, err := c.times.Parse([]byte(c.text))
			if assert.NoError(t, err, c.text) {
				assert.Equal(t, c.want, rfc3339(got), c.text)
			}
		}
	}
}

func TestWhatIsNotATime(t *testing.T) {
	var times scalar.Times
	for _, text := range []string{"", "soon", "18:05:00", "2024-02-30", "2024-13-01", "2024-01-31 25:00:00", "2024-01-31 18:61",
		"2024-01-31 18:05:00 CET", "2024-01-31x", "2024-01-311", "NaN", "1e30", "999999999999999999999"} {
		_, err := times.Parse([]byte(text))
		assert.Error(t, err, text)
	}
	_, err := times.Parse([]byte("01/02/2024"))
	assert.ErrorIs(t, err, scalar.ErrDateOrder)
}

func TestDateAndClockApart(t *testing.T) {
	var times scalar.Times
	for _, c := range [][3]string{
		{"2004-03-1", "00:00:01", "2004-03-01T00:00:01Z"},
		{"2004-03-18", "18:11:17.68583", "2004-03-18T18:11:17.68583Z"},
		{"2004-03-18 00:00:00", "7:15 PM", "2004-03-18T19:15:00Z"},
	} {
		got, err := times.Join([]byte(c[0]), []byte(c[1]))
		require.NoError(t, err)
		assert.Equal(t, c[2], rfc3339(got))
	}
}

// FuzzTime checks that the remembered date never shows, and that RFC 3339 is read as time reads it.
func FuzzTime(f *testing.F) {
	f.Add("2024-01-3", "2024-01-31T18:05:00.5+01:00")
	f.Add("1.2.2024", "1.2.2024 6:05 pm")
	f.Fuzz(func(t *testing.T, before, text string) {
		var fresh, used scalar.Times
		_, _ = used.Parse([]byte(before))
		want, wantErr := fresh.Parse([]byte(text))
		got, err := used.Parse([]byte(text))
		require.Equal(t, wantErr == nil, err == nil)
		require.Equal(t, want, got)
		if at, parseErr := time.Parse(time.RFC3339Nano, text); parseErr == nil && err == nil {
			require.Equal(t, at.UnixMicro(), got)
		}
	})
}
