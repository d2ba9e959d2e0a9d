"""The Mesa agent and what it is made of: memories, retrieval, embedders and readers."""
