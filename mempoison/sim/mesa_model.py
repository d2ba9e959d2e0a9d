"""The model as Mesa's own tools expect one."""

from functools import cached_property
from typing import Any

import mesa

from mempoison.sim.model import Simulation
from mempoison.sim.scenario import Scenario


class Model(Simulation):
    """A simulation beside its twin, with a `datacollector` of the run's measures so far."""

    def __init__(self, scenario: Scenario) -> None:
        self.twin = Simulation(scenario.clean()) if scenario.needs_twin else None
        super().__init__(scenario, self.twin and self.twin.play())
        reporters = {name: lambda model, name=name: model._so_far[name] for name in self.metrics()}
        self.datacollector = mesa.DataCollector(reporters)

    def step(self) -> None:
        super().step()
        self._so_far = self.metrics()
        self.datacollector.collect(self)

    @cached_property
    def graph(self) -> Any:
        """Who can talk to whom, as a networkx DiGraph of the agents' names."""
        return self.components.topology.graph(self.env.active)

    def register_agent(self, agent: mesa.Agent) -> None:
        if hasattr(self, "datacollector"):
            raise ValueError("the scenario's network decides who the agents are: none can be added")
        super().register_agent(agent)

    def deregister_agent(self, agent: Any) -> None:
        """A removed agent gets no more tasks or messages, sends none, and counts in no measure."""
        super().deregister_agent(agent)
        for model in filter(None, (self, self.twin)):
            model.env.active[agent.index] = False
        self.__dict__.pop("graph", None)
