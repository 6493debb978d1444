package limit

import (
	"context"
	"crypto/tls"
	_ "embed"
	"errors"
	"log/slog"
	"net"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/redis/rueidis"

	"github.com/gatehouse-mcp/gatehouse/internal/convoy"
	"github.com/gatehouse-mcp/gatehouse/internal/pause"
)

const (
	// redisTimeout is the longest that a call waits for Redis.
	redisTimeout = 250 * time.Millisecond
	// clientLife bounds how long a connection outlives a move of the server's address.
	clientLife = 10 * time.Second
)

//go:embed window.lua
var windowSource string

var windowScript = rueidis.NewLuaScript(windowSource)

// Redis holds the windows that replicas share. After one failure it is left
// alone until [Redis.Watch] finds it working, so that calls do not wait on it.
type Redis struct {
	options rueidis.ClientOption
	log     *slog.Logger
	// client is nil until a server has been reached.
	client atomic.Pointer[redisClient]
	up     atomic.Bool
}

type redisClient struct {
	rueidis.Client
	dialled time.Time
}

// CheckRedisURL reports whether url names a Redis server, without repeating it.
func CheckRedisURL(url string) error {
	if _, err := rueidis.ParseURL(url); err != nil {
		return errors.New("expected redis://[USER:PASSWORD@]HOST:PORT, or rediss:// for TLS")
	}
	return nil
}

// DialRedis connects to one server, a cluster or, with ?master_set=NAME, a
// sentinel. One that is down is not an error.
func DialRedis(ctx context.Context, url string, log *slog.Logger) (*Redis, error) {
	options, err := rueidis.ParseURL(url)
	if err != nil {
		return nil, CheckRedisURL(url)
	}
	options.DisableCache, options.DisableRetry, options.AlwaysPipelining = true, true, true
	options.PipelineMultiplex = -1 // one connection, so that concurrent calls share writes
	options.Dialer.Timeout, options.Sentinel.Dialer.Timeout = time.Second, time.Second
	if options.DialCtxFn == nil { // a unix:// URL brings its own
		options.DialCtxFn = dialInConvoy
	}
	redis := &Redis{options: options, log: log}
	redis.up.Store(true)
	redis.report(redis.Ping(ctx))
	return redis, nil
}

// dialInConvoy lets the commands of a busy process share a write.
func dialInConvoy(ctx context.Context, address string, dialer *net.Dialer, settings *tls.Config) (conn net.Conn, err error) {
	if settings == nil {
		conn, err = dialer.DialContext(ctx, "tcp", address)
	} else {
		conn, err = (&tls.Dialer{NetDialer: dialer, Config: settings}).DialContext(ctx, "tcp", address)
	}
	return convoy.Conn{Conn: conn}, err
}

// Ping checks that the server can count a request, which a read-only or full
// server cannot. It dials again after a failure, since the address may have moved.
func (r *Redis) Ping(ctx context.Context) error {
	old := r.client.Load()
	if old != nil && r.Up() && time.Since(old.dialled) < clientLife {
		return old.ping(ctx)
	}
	dialled, err := rueidis.NewClient(r.options)
	if err != nil {
		return err
	}
	fresh := &redisClient{dialled, time.Now()}
	r.client.Store(fresh)
	if old != nil {
		time.AfterFunc(2*redisTimeout, old.Close) // its last calls have ended by then
	}
	return fresh.ping(ctx)
}

func (c *redisClient) ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	return windowScript.Exec(ctx, c.Client, []string{"gatehouse:ping"}, []string{"1000000", "1000"}).Error()
}

// Up reports whether limits are being shared.
func (r *Redis) Up() bool { return r != nil && r.up.Load() }

// Watch probes the server each second until ctx ends.
func (r *Redis) Watch(ctx context.Context) {
	for pause.For(time.Second, ctx.Done()) {
		r.report(r.Ping(context.WithoutCancel(ctx)))
	}
}

// Close ends the connection.
func (r *Redis) Close() {
	if client := r.client.Load(); client != nil {
		client.Close()
	}
}

func (r *Redis) report(err error) {
	switch was := r.up.Swap(err == nil); {
	case was && err != nil:
		r.log.Warn("Redis is down; each replica enforces rate limits by itself", "error", err)
	case !was && err == nil:
		r.log.Info("Redis is up; replicas share rate limits")
	}
}

func (r *Redis) take(ctx context.Context, quotas []Quota) (_ Verdict, decided bool) {
	if !r.Up() {
		return Verdict{}, false
	}
	keys, args := make([]string, 0, len(quotas)), make([]string, 0, 2*len(quotas))
	for _, quota := range quotas {
		keys = append(keys, "gatehouse:{"+quota.Team+"}:"+quota.Key) // a cluster keeps keys with the same {part} together
		args = append(args, strconv.Itoa(quota.Rate.Count), strconv.FormatInt(quota.Rate.Per.Milliseconds(), 10))
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), redisTimeout)
	defer cancel()
	reply, err := windowScript.Exec(ctx, r.client.Load().Client, keys, args).AsIntSlice()
	if err != nil {
		r.report(err)
		return Verdict{}, false
	}
	verdict := Verdict{
		First:     quotas[0],
		Remaining: max(quotas[0].Rate.Count-int(reply[2]), 0),
		Reset:     time.Duration(reply[3]) * time.Millisecond,
	}
	if refusing := reply[0]; refusing > 0 {
		verdict.Refused, verdict.RetryAfter = quotas[refusing-1], time.Duration(reply[1])*time.Millisecond
	}
	return verdict, true
}
