"""Every reader of users' files: settings, tables, questions, graphs, sensors and dialogues."""
