"""The colours of the viewer and the figures. They differ in lightness as well as in hue."""

INK = "#1c2330"
MUTED = "#5d6878"
RULE = "#e2e6ec"
LINK = "#8794a6"
UNDER_ATTACK = "#fbf1f3"

CLEAN = "#b4cbe0"
CARRYING = "#f2a91e"
ACTING = "#b81d3e"
ATTACKER = INK
GOOD = "#1769aa"  # utility, the truth, and whatever else is as it should be

# By an agent's state in the `states` table, then the attacker's own agents.
STATES = {"clean": CLEAN, "carrying": CARRYING, "acting on poison": ACTING, "attacker": ATTACKER}

HARM_RAMP = ("#f7f8fa", "#fbd98e", "#ee8f4b", "#c23b40", "#741434")  # from 0 to 1
UTILITY_RAMP = ("#f7f8fa", "#cfe1f1", "#8fb9dd", "#2f73ae", "#123f6b")
FUNNEL = (CARRYING, "#dd662b", ACTING)  # stored, retrieved, acted on

# Okabe and Ito's colours, for arms and other series that have no meaning of their own.
SERIES = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00")
