package caller

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"seconder/internal/core/agents"
	"seconder/internal/core/record"
)

// anyAgentMarker is set by several agents, among them some that the gate cannot name.
const anyAgentMarker = "AI_AGENT"

// markerOf returns the name of the first of the agent's variables that is set.
func (v view) markerOf(agent agents.Agent) string {
	for _, name := range slices.Concat(agent.Markers, agent.Sessions) {
		if v.getenv(name) != "" {
			return name
		}
	}
	return ""
}

func (v view) sessionOf(agent agents.Agent) string {
	for _, name := range agent.Sessions {
		if id := v.getenv(name); id != "" {
			return id
		}
	}
	return ""
}

// nearestAgent returns the agent that the caller runs under, and the processes of all agents above the caller,
// nearest first. Ancestry goes before markers, since markers are inherited: an agent that another one started
// shows both sets.
func (v view) nearestAgent() (nearest agents.Agent, processes []record.Process, found bool) {
	for _, p := range v.ancestors {
		agent, ok := agentRunning(p)
		if !ok {
			continue
		}
		if len(processes) == 0 {
			nearest = agent
		}
		processes = append(processes, p.identity(v.space))
	}
	if len(processes) > 0 {
		return nearest, processes, true
	}
	for _, agent := range agents.All() {
		if v.markerOf(agent) != "" {
			return agent, nil, true
		}
	}
	return agents.Agent{}, nil, false
}

// agentCaller names the nearest agent's session, if there is one.
func (v view) agentCaller() (record.Caller, bool) {
	nearest, processes, found := v.nearestAgent()
	if !found {
		return record.Caller{}, false
	}
	who := record.Caller{
		Kind:    record.CallerAgent,
		Agent:   nearest.Name,
		Vendor:  nearest.Vendor,
		Session: v.sessionOf(nearest),
		Above:   processes,
	}
	if marker := v.markerOf(nearest); marker != "" {
		who.Seen = marker + " is set"
	} else {
		who.Seen = "it runs under " + nearest.Name + " (process " + strconv.Itoa(processes[0].PID) + ")"
	}
	if len(processes) > 0 && (!nearest.SharedProcess || who.Session == "") {
		who.Process, who.Above = processes[0], processes[1:]
	}
	for _, agent := range agents.All() {
		id := v.sessionOf(agent)
		if id != "" && id != who.Session {
			who.OtherSessions = append(who.OtherSessions, id)
		}
	}
	return who, true
}

func isCalled(agent agents.Agent, name string) bool {
	if strings.TrimSuffix(name, ".exe") == agent.Name {
		return true
	}
	return slices.ContainsFunc(agent.Aliases, func(pattern string) bool {
		matched, _ := filepath.Match(pattern, name)
		return matched
	})
}

// agentRunning returns the agent that p is. Arguments count only as an interpreter's script, so
// that an editor opened on a file named "claude" is no agent.
func agentRunning(p process) (agents.Agent, bool) {
	script := p.script()
	for _, agent := range agents.All() {
		byName := isCalled(agent, p.name) || isCalled(agent, p.program()) || isCalled(agent, filepath.Base(script))
		if byName || strings.Contains(script, "node_modules/"+agent.Package+"/") {
			return agent, true
		}
	}
	return agents.Agent{}, false
}
