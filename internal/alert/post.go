package alert

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"time"

	"github.com/cenkalti/backoff/v4"

	"escalier/config"
)

// httpClient follows no redirect: that would turn a POST into a GET, and pass for a delivery.
var httpClient = &http.Client{
	Timeout:       10 * time.Second,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// errRefused marks an answer that trying again cannot change.
var errRefused = errors.New("the receiver refused the alert")

// post sends JSON once. Its error names only the host, since a URL may hold a secret.
func post(ctx context.Context, address string, authorization config.Secret, header http.Header, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return fmt.Errorf("%w: its URL is not valid", errRefused)
	}
	maps.Copy(request.Header, header)
	request.Header.Set("Content-Type", "application/json")
	if authorization.Reveal() != "" {
		request.Header.Set("Authorization", authorization.Reveal())
	}
	response, err := httpClient.Do(request)
	if err != nil {
		return fmt.Errorf("%s: %w", request.URL.Host, err.(*url.Error).Err) //nolint:errorlint // Do promises this type.
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 1<<16) // A drained connection can be used again.
	switch status := response.StatusCode; {
	case status < http.StatusMultipleChoices:
		return nil
	case status >= http.StatusInternalServerError, status == http.StatusRequestTimeout, status == http.StatusTooManyRequests:
		return fmt.Errorf("%s answered %d %s", request.URL.Host, status, http.StatusText(status))
	default:
		return fmt.Errorf("%w: %s answered %d %s", errRefused, request.URL.Host, status, http.StatusText(status))
	}
}

// persist repeats send until it succeeds or is refused.
func persist(ctx context.Context, send func() error) error {
	pauses := backoff.NewExponentialBackOff(
		backoff.WithInitialInterval(100*time.Millisecond), backoff.WithMaxInterval(5*time.Second), backoff.WithMaxElapsedTime(0))
	return backoff.RetryNotify(func() error {
		err := send()
		if errors.Is(err, errRefused) {
			return backoff.Permanent(err)
		}
		return err
	}, backoff.WithContext(pauses, ctx), func(err error, _ time.Duration) { slog.Warn("waiting for the receiver", "error", err) })
}
