//go:build js

// The playground's planner. It gives the page the object "planner", whose functions take and return JSON.
package main

import (
	"encoding/json"
	"fmt"
	"runtime/debug"
	"syscall/js"

	"github.com/gdriver/gdriver/internal/cmd/playground"
)

// export makes a function of the page's. After a panic the page goes on, and shows the message.
func export[In, Out any](name string, f func(In) Out) {
	js.Global().Get("planner").Set(name, js.FuncOf(func(_ js.Value, args []js.Value) (result any) {
		defer func() {
			if cause := recover(); cause != nil {
				result = js.Global().Get("Error").New(fmt.Sprint("gdriver has a fault: ", cause))
			}
		}()
		var in In
		if err := json.Unmarshal([]byte(args[0].String()), &in); err != nil {
			return js.Global().Get("Error").New(err.Error())
		}
		out, _ := json.Marshal(f(in)) // plain data cannot fail
		return string(out)
	}))
}

type dropped struct {
	Name string `json:"name"`
	Data []byte `json:"data"`
}

func main() {
	// The heap is small and all garbage, and at the default the collector takes as long as the plans.
	debug.SetGCPercent(800)
	export("answer", new(playground.Session).Answer)
	export("complete", playground.Complete)
	export("contents", func(struct{}) playground.Catalogue { return playground.Contents() })
	export("pack", func(f dropped) string { return playground.Pack(f.Name, f.Data) })
	select {}
}
