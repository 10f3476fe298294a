"""The betting graph: a cache of played hands, which a block of new hands can walk."""
