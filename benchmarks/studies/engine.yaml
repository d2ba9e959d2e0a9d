description: The demo, undefended and isolated.
base: demo
defenses: [isolate]
