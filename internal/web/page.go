package web

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"net/http"
	"sync"
)

var (
	//go:embed page/index.html
	markup string
	//go:embed page/style.css
	style string
	//go:embed page/vendored/chart.umd.min.js page/*.js
	scripts embed.FS
)

// scriptOrder lists the scripts so that each follows those that it uses.
var scriptOrder = []string{"vendored/chart.umd.min.js", "format.js", "charts.js", "scatter.js", "timeline.js", "activity.js", "tables.js", "app.js"}

// A document is the page in one piece. Its policy lets nothing else run or load.
type document struct {
	Policy string
	Style  template.CSS
	Script template.JS
	// Report is nil in the live page, which asks the server.
	Report *report
}

var layout = sync.OnceValue(func() *template.Template { return template.Must(template.New("page").Parse(markup)) })

func writePage(out io.Writer, r *report) error {
	var script []byte
	for _, name := range scriptOrder {
		text, err := scripts.ReadFile("page/" + name)
		if err != nil {
			return err
		}
		script = append(script, text...)
	}
	policy := fmt.Sprintf("default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; script-src %s; style-src %s", hashSource(script), hashSource([]byte(style)))
	if r == nil {
		policy += "; connect-src 'self'"
	}
	return layout().Execute(out, document{policy, template.CSS(style), template.JS(script), r})
}

func hashSource(text []byte) string {
	sum := sha256.Sum256(text)
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func servePage(w http.ResponseWriter, _ *http.Request) {
	setContentType(w, "text/html; charset=utf-8")
	_ = writePage(w, nil) // Only a client that has left makes it fail.
}
