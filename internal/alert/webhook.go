package alert

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"escalier/config"
	"escalier/internal/prose"
	"escalier/schemas"
)

// A webhook takes one request per notice, signed as Standard Webhooks prescribes.
type webhook struct {
	settings config.Alert
	signer   *standardwebhooks.Webhook
}

type webhookPayload struct {
	// ID is the same when a notice is sent again.
	ID string `json:"id"`
	// Alert is the same from an alert's firing to its resolution.
	Alert      string         `json:"alert"`
	Status     string         `json:"status"`
	Summary    string         `json:"summary"`
	Event      *schemas.Event `json:"event"`
	ResolvedBy *schemas.Event `json:"resolved_by,omitempty"`
}

func newWebhook(settings config.Alert) (receiver, error) {
	secret := settings.WebhookSecret.Reveal()
	signer, err := standardwebhooks.NewWebhookRaw([]byte(secret))
	if strings.HasPrefix(secret, "whsec_") {
		signer, err = standardwebhooks.NewWebhook(secret)
	}
	if err != nil {
		return nil, config.Invalid("webhook-secret", "begins with whsec_, but does not go on in base64")
	}
	return webhook{settings, signer}, nil
}

func (w webhook) deliver(ctx context.Context, notices []notice) error {
	for _, n := range notices {
		status := "firing"
		if n.resolvedBy != nil {
			status = "resolved"
		}
		id := n.Event.ID + "-" + status
		body, err := json.Marshal(webhookPayload{id, n.key(), status, prose.Sentence(&n.Event), &n.Event, n.resolvedBy})
		if err != nil {
			return err
		}
		if err := persist(ctx, func() error { return w.send(ctx, id, body) }); err != nil {
			return err
		}
	}
	return nil
}

func (w webhook) send(ctx context.Context, id string, body []byte) error {
	now := time.Now()
	signature, err := w.signer.Sign(id, now, body)
	if err != nil {
		return err
	}
	header := http.Header{}
	header.Set(standardwebhooks.HeaderWebhookID, id)
	header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	return post(ctx, w.settings.Webhook, w.settings.Authorization, header, body)
}

// remind does nothing: a webhook's alert fires until it is told otherwise.
func (webhook) remind(context.Context, []notice) {}
