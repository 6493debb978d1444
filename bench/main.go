//go:build linux

// Command bench measures the real gatehouse binary beside a stock mcp-go server
// and a plain nginx proxy hop. docs/performance.md has the method and the figures.
//
//	go run ./bench [-rounds N] [-time D] [-only REGEXP] [calls|scale|neighbours|waits|endure]
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"time"
)

var (
	rounds  = flag.Int("rounds", 3, "interleaved rounds; each figure is their median")
	span    = flag.Duration("time", 2*time.Second, "length of one measurement")
	soak    = flag.Duration("soak", 10*time.Minute, "length of endure")
	only    = flag.String("only", "", "run only the cases whose name matches")
	against = flag.String("against", "", "in calls, measure this other build of gatehouse too")
	cgroup  = flag.String("cgroup", "", "for neighbours, the folder of an empty memory cgroup that the gateway may be put in")
	echo    = flag.Bool("echo", true, "have the backend echo X-Request-Id, so that teams can share its connections")
	profile = flag.String("profile", "", "write a CPU profile of Gatehouse's last measurement to this file")
)

var suites = map[string]func(*rig){"calls": calls, "scale": scale, "neighbours": neighbours, "waits": waits, "endure": endure}

func main() {
	log.SetFlags(0)
	switch flag.Parse(); flag.Arg(0) {
	case "baseline":
		log.Fatal(serveBaseline(flag.Arg(1), flag.Arg(2), flag.Arg(3)))
	case "backend":
		(&backend{address: flag.Arg(1)}).start()
		select {}
	case "crowd":
		runCrowd(flag.Arg(1), flag.Arg(2))
		return
	case "hop":
		log.Fatal(serveHop(flag.Arg(1), flag.Arg(2)))
	}
	names := flag.Args()
	if len(names) == 0 {
		names = []string{"calls"}
	}
	if err := run(names); err != nil {
		log.Fatal(err)
	}
}

// failure carries an error from must up to run, past the deferred clean-up.
type failure struct{ error }

func run(names []string) (err error) {
	defer func() {
		if panicked := recover(); panicked != nil {
			failed, ok := panicked.(failure)
			err = failed
			if !ok {
				panic(panicked)
			}
		}
	}()
	if runtime.NumCPU() < 2 {
		return fmt.Errorf("it takes two cores: one for the server under test, one for the load")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	r := newRig(ctx)
	defer r.close()
	r.prepare()
	for _, name := range names {
		if suites[name] == nil {
			return fmt.Errorf("there is no suite %q", name)
		}
		suites[name](r)
	}
	return nil
}

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func chosen(name string) bool { return must(regexp.MatchString(*only, name)) }
