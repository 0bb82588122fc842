package wire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v4"
	"github.com/segmentio/kafka-go"
)

var (
	// ErrNoTopic says that a topic does not exist.
	ErrNoTopic = errors.New("no such topic")
	// ErrCorrupt says that a record batch is damaged, or past a limit. Fetching it again will not help.
	ErrCorrupt = errors.New("unreadable record batch")
	// errBadReply says that a broker's reply does not answer the request.
	errBadReply = errors.New("malformed reply from the broker")
)

// An OutOfRangeError says that an offset is not in the log: retention removed it, or the topic was recreated.
type OutOfRangeError struct {
	Topic     string
	Partition int32
	Offset    int64
}

func (e *OutOfRangeError) Error() string {
	return fmt.Sprintf("offset %d is not in partition %d of topic %s", e.Offset, e.Partition, e.Topic)
}

// A BadBatchError is an ErrCorrupt for a batch that is stored as its producer sent it, a compression
// bomb for one. Its header is sound, so a reader that chooses to can go on from Next.
type BadBatchError struct {
	Partition int32
	Next      int64
	cause     error
}

func (e *BadBatchError) Error() string { return e.cause.Error() }
func (e *BadBatchError) Unwrap() error { return e.cause }

// The kinds of resource that an ACL names.
const (
	ResourceTopic           = "Topic"
	ResourceGroup           = "Group"
	ResourceTransactionalID = "TransactionalId"
	ResourceCluster         = "Cluster"
)

// An ACL is a right on the cluster, in the words of kafka-acls.sh.
type ACL struct {
	Operation, Resource, Name string
}

func (a ACL) String() string { return fmt.Sprintf("%s on %s %q", a.Operation, a.Resource, a.Name) }

// A DeniedError names the ACL that an operation lacked.
type DeniedError struct{ ACL }

func (e *DeniedError) Error() string { return "access denied: missing ACL " + e.String() }

var denials = map[string]kafka.Error{
	ResourceTopic:           kafka.TopicAuthorizationFailed,
	ResourceGroup:           kafka.GroupAuthorizationFailed,
	ResourceTransactionalID: kafka.TransactionalIDAuthorizationFailed,
	ResourceCluster:         kafka.ClusterAuthorizationFailed,
}

// Denied turns a broker's refusal into a DeniedError for the one of the needed ACLs that it is
// about. Any other error passes unchanged.
func Denied(err error, needs ...ACL) error {
	for _, acl := range needs {
		if errors.Is(err, denials[acl.Resource]) {
			return &DeniedError{acl}
		}
	}
	return err
}

// verdict makes an error of a response's error code and message.
func verdict(code int16, message string, needs ...ACL) error {
	switch {
	case code == 0:
		return nil
	case message == "":
		return Denied(kafka.Error(code), needs...)
	}
	return Denied(fmt.Errorf("%w: %s", kafka.Error(code), message), needs...)
}

func hasCode(err error, codes ...kafka.Error) bool {
	code, ok := errors.AsType[kafka.Error](err)
	return ok && slices.Contains(codes, code)
}

// Fenced reports whether a transactional producer has lost its epoch: to a newer producer, or
// because the coordinator gave up on it.
func Fenced(err error) bool {
	return hasCode(err, kafka.ProducerFenced, kafka.InvalidProducerEpoch, kafka.InvalidProducerIDMapping,
		kafka.InvalidTransactionState, kafka.UnknownProducerId, kafka.OutOfOrderSequenceNumber)
}

// tlsAlert is the Op of the error by which crypto/tls says that the peer refuses us.
const tlsAlert = "remote error"

// Transient reports whether the error may pass by itself: the network failed, or the cluster is
// between two states.
func Transient(err error) bool {
	if code, ok := errors.AsType[kafka.Error](err); ok {
		return code.Temporary() || notYet(err) || code == kafka.ReplicaNotAvailable || code == kafka.TransactionCoordinatorFenced
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return failure.Op != tlsAlert
	}
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, context.DeadlineExceeded) ||
		errors.Is(err, errTokenService)
}

// notYet reports whether the request is known to have had no effect, and may succeed shortly.
func notYet(err error) bool {
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return failure.Op == "dial"
	}
	return hasCode(err, kafka.UnknownTopicOrPartition, kafka.LeaderNotAvailable, kafka.NotLeaderForPartition,
		kafka.BrokerNotAvailable, kafka.GroupLoadInProgress, kafka.GroupCoordinatorNotAvailable,
		kafka.NotCoordinatorForGroup, kafka.NotEnoughReplicas, kafka.ConcurrentTransactions)
}

// How long calls keep trying.
const (
	dialPatience = 3 * time.Second
	patience     = 15 * time.Second
	// deliveryPatience outlasts a broker's restart. An idempotent producer has no checkpoint to go back to.
	deliveryPatience = 2 * time.Minute
)

// retry calls try until it succeeds, fails for good, or the time is up.
func retry(ctx context.Context, limit time.Duration, again func(error) bool, try func() error) error {
	return backoff.Retry(permanentUnless(again, try), pauses(ctx, 5*time.Millisecond, 500*time.Millisecond, limit))
}

// Retry calls try, with growing pauses, for as long as it fails with a Transient error and ctx
// lasts. It tells onError of each such failure.
func Retry(ctx context.Context, onError func(error), try func() error) error {
	return backoff.RetryNotify(permanentUnless(Transient, try), pauses(ctx, 100*time.Millisecond, 5*time.Second, math.MaxInt64),
		func(err error, _ time.Duration) { onError(err) })
}

func pauses(ctx context.Context, first, longest, limit time.Duration) backoff.BackOff {
	return backoff.WithContext(backoff.NewExponentialBackOff(
		backoff.WithInitialInterval(first), backoff.WithMaxInterval(longest), backoff.WithMaxElapsedTime(limit)), ctx)
}

func permanentUnless(again func(error) bool, try func() error) backoff.Operation {
	return func() error {
		err := try()
		if err != nil && !again(err) {
			return backoff.Permanent(err)
		}
		return err
	}
}

// while says what was being done when err happened, if it did.
func while(err error, format string, args ...any) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", fmt.Sprintf(format, args...), err)
}
