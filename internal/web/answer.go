package web

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
)

// A refusal is an error with its HTTP status.
type refusal struct {
	status  int
	message string
}

func (r *refusal) Error() string { return r.message }

func refuse(status int, format string, args ...any) error {
	return &refusal{status, fmt.Sprintf(format, args...)}
}

// answer serves what respond returns as JSON, to requests of one method.
func answer[T any](method string, respond func(*http.Request) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method != method {
			w.Header().Set("Allow", method)
			writeError(w, refuse(http.StatusMethodNotAllowed, "this path takes %s", method))
			return
		}
		r.Body = http.MaxBytesReader(w, r.Body, maxBody)
		if value, err := respond(r); err != nil {
			writeError(w, err)
		} else {
			writeJSON(w, http.StatusOK, value)
		}
	}
}

func writeError(w http.ResponseWriter, err error) {
	status := http.StatusInternalServerError
	if r, ok := errors.AsType[*refusal](err); ok {
		status = r.status
	}
	writeJSON(w, status, map[string]string{"error": err.Error()})
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	body, err := json.Marshal(value)
	if err != nil {
		writeError(w, err)
		return
	}
	setContentType(w, "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(append(body, '\n')) // A client that has left needs no answer.
}

func setContentType(w http.ResponseWriter, contentType string) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
}
