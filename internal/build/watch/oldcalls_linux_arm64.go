package watch

func oldCalls() []call { return nil }
