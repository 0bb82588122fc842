package eval

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
)

// A Report holds the scores of each window and of the whole stream.
type Report struct {
	Windows []Window `json:"windows"`
	// Overall has the sums of the counts, the noise figures of all readings together, and the means
	// over the windows of the rest.
	Overall Scores `json:"overall"`
	// Rejection says why the first rejected row could not be read.
	Rejection string `json:"-"`
}

// A Window is the scores of one window.
type Window struct {
	Number int64 `json:"window"`
	Scores
	// Note is that of the window's window.closed event.
	Note string `json:"note,omitempty"`
}

// Scores judge clusters. Purity, ARI and NMI leave out noise and unlabelled readings, and the last
// two need more than one class.
type Scores struct {
	Records        int64  `json:"records"`
	Rejected       int64  `json:"rejected"`
	Clusters       Figure `json:"clusters"`
	Purity         Figure `json:"purity"`
	ARI            Figure `json:"ari"`
	NMI            Figure `json:"nmi"`
	NoisePrecision Figure `json:"noise_precision"`
	NoiseRecall    Figure `json:"noise_recall"`
	// Events counts the cluster and sensor events by type.
	Events map[string]int `json:"events"`
}

// A Figure is a number, or NaN where a measure is not defined.
type Figure float64

var undefined = Figure(math.NaN())

// Defined reports whether the figure is a number.
func (f Figure) Defined() bool { return !math.IsNaN(float64(f)) }

// MarshalJSON writes an undefined figure as null.
func (f Figure) MarshalJSON() ([]byte, error) {
	if !f.Defined() {
		return []byte("null"), nil
	}
	return json.Marshal(float64(f))
}

func (f Figure) String() string {
	if !f.Defined() {
		return "-"
	}
	return strconv.FormatFloat(float64(f), 'f', 3, 64)
}

// WriteJSON writes the report as one JSON object.
func (r *Report) WriteJSON(out io.Writer) error { return json.NewEncoder(out).Encode(r) }

// WriteTable writes a line for each window and one for the whole stream.
func (r *Report) WriteTable(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "window\trecords\tclusters\tpurity\tARI\tNMI\tnoise precision\tnoise recall\t  events")
	for _, window := range r.Windows {
		window.writeLine(table, strconv.FormatInt(window.Number, 10))
	}
	r.Overall.writeLine(table, "overall")
	return table.Flush()
}

func (s *Scores) writeLine(table io.Writer, name string) {
	var events []string
	for _, kind := range slices.Sorted(maps.Keys(s.Events)) {
		_, verb, _ := strings.Cut(kind, ".")
		events = append(events, fmt.Sprintf("  %d %s", s.Events[kind], verb))
	}
	fmt.Fprintf(table, "%s\t%d\t%v\t%v\t%v\t%v\t%v\t%v\t%s\n", name, s.Records, math.Round(float64(s.Clusters)*10)/10,
		s.Purity, s.ARI, s.NMI, s.NoisePrecision, s.NoiseRecall, strings.Join(events, ""))
}
