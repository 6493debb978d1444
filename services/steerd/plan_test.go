package steerd

import (
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

var freePlan = map[string]string{"plan": "free"}

// race posts to all the paths at once, and counts the replies by status.
func (c client) race(paths []string, body any) map[int]int {
	statuses := make([]int, len(paths))
	var racers sync.WaitGroup
	for i, path := range paths {
		racers.Go(func() { statuses[i] = c.Post(path, body).Status })
	}
	racers.Wait()
	counts := map[int]int{}
	for _, status := range statuses {
		counts[status]++
	}
	return counts
}

func times(n int, path string) []string { return slices.Repeat([]string{path}, n) }

func TestTheFreePlanHoldsUnderConcurrentCreates(t *testing.T) {
	paid := start(t)
	free, body := paid.otherTeam(freePlan), object{"name": "n"}
	require.Equal(t, map[int]int{201: 3, 402: 17}, free.race(times(20, "/projects"), body))
	require.Equal(t, map[int]int{201: 100, 402: 10}, free.race(times(110, "/contacts"), body))
	require.Equal(t, map[int]int{201: 5}, paid.race(times(5, "/projects"), body))

	require.Equal(t, object{"limit": "projects", "max": 3.0}, free.Post("/projects", body).Fails(402, "limit_reached").Details)
	require.Equal(t, object{"limit": "contacts", "max": 100.0}, free.Post("/contacts", body).Fails(402, "limit_reached").Details)

	contact := "/contacts/" + free.all("/contacts", "id")[0]
	free.Patch(contact, object{"name": "still editable"}).Is(200)
	free.Delete(contact).Is(204)
	free.add("/contacts", body)
}

func TestTheFreePlanHoldsUnderConcurrentRestores(t *testing.T) {
	free := start(t).otherTeam(freePlan)
	var restores []string
	for range 10 {
		path := "/projects/" + free.add("/projects", object{"name": "n"})
		free.Post(path+"/archive", nil).Is(200)
		restores = append(restores, path+"/restore")
	}
	require.Equal(t, map[int]int{200: 3, 402: 7}, free.race(restores, nil))
	restored := free.all("/projects", "id")
	require.Len(t, restored, 3)
	free.Post("/projects/"+restored[0]+"/restore", nil).Is(200)
	free.Patch("/projects/"+restored[0], object{"status": "done"}).Is(200)
}
