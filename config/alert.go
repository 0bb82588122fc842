package config

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Alert holds the settings of alert.
type Alert struct {
	Alertmanagers []string      `key:"alertmanager" help:"Base URLs of Prometheus Alertmanager, one per instance."`
	Webhook       string        `key:"webhook" help:"URL to post each alert to, instead."`
	WebhookSecret Secret        `key:"webhook-secret" help:"Key that signs the webhook's requests."`
	Authorization Secret        `key:"alert-authorization" help:"Authorization header for the receiver, such as Bearer TOKEN."`
	Rules         []Rule        `key:"rule" default:"sensor.strayed,sensor.silent" help:"Events that fire an alert: a type, then conditions such as score>=2 or temperature>50."`
	MaxAge        time.Duration `key:"max-age" default:"1h" min:"0" help:"Age past which an event is history and fires nothing (0: no limit, for a replay)."`
	Resend        time.Duration `key:"resend" default:"1m" min:"100ms" max:"20m" help:"How often firing alerts are repeated to Alertmanager."`
	AlertTopic    string        `key:"alert-topic" help:"Compacted topic of the firing alerts (default GROUP-alertmanager or GROUP-webhook)."`
}

func (a *Alert) settle() error {
	for key, addresses := range map[string][]string{"alertmanager": a.Alertmanagers, "webhook": strings.Fields(a.Webhook)} {
		for _, address := range addresses {
			// The address is not quoted, since it may hold a secret.
			if parsed, err := url.Parse(address); err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
				return Invalid(key, "takes a URL that begins with http:// or https://")
			}
		}
	}
	switch {
	case a.Webhook != "" && len(a.Alertmanagers) > 0:
		return Invalid("webhook", "excludes alertmanager: run one escalier alert for each, so that neither's outage holds up the other")
	case a.Webhook != "" && a.WebhookSecret.Reveal() == "":
		return Invalid("webhook-secret", "is needed to sign the requests: set ESCALIER_WEBHOOK_SECRET or webhook-secret-file")
	case a.AlertTopic != "" && !topicName.MatchString(a.AlertTopic):
		return Invalid("alert-topic", "%q is not a topic name", a.AlertTopic)
	}
	return nil
}

// A Rule chooses the events of a type that meet all its conditions.
type Rule struct {
	// Type is an event type, sensor.*, cluster.* or *.
	Type       string
	Conditions []Condition
}

// A Condition compares a field of an event with a number.
type Condition struct {
	// Field is size, score, window or a feature. The prefix feature: marks a feature of such a name.
	Field string
	// Operator is <, <=, > or >=.
	Operator string
	Limit    float64
}

var (
	ruleType      = regexp.MustCompile(`^(\*|sensor\.(\*|strayed|silent)|cluster\.(\*|appeared|moved|split|merged|returned|disappeared))$`)
	ruleCondition = regexp.MustCompile(`^\s*([^<>=\s][^<>=]*?)\s*([<>]=?)\s*([-+.\deE]+)(\s+|$)`)
)

// UnmarshalText reads a rule such as "sensor.strayed score>=2 temperature>50".
func (r *Rule) UnmarshalText(text []byte) error {
	kind, rest, _ := strings.Cut(strings.TrimSpace(string(text)), " ")
	if *r = (Rule{Type: kind}); !ruleType.MatchString(kind) {
		return errors.New("does not begin with sensor.strayed, sensor.silent, a cluster event's type, sensor.*, cluster.* or *")
	}
	for rest != "" {
		match := ruleCondition.FindStringSubmatch(rest)
		if match == nil {
			return fmt.Errorf("has %q where a condition such as score>=2 belongs", rest)
		}
		limit, err := strconv.ParseFloat(match[3], 64)
		if err != nil {
			return fmt.Errorf("has %q where a number belongs", match[3])
		}
		if match[1] == "size" && strings.HasPrefix(kind, "sensor.") || match[1] == "score" && strings.HasPrefix(kind, "cluster.") {
			return fmt.Errorf("can never hold: %s has no %s (write feature:%[2]s for a feature)", kind, match[1])
		}
		r.Conditions, rest = append(r.Conditions, Condition{match[1], match[2], limit}), rest[len(match[0]):]
	}
	return nil
}
