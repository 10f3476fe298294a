"""The solutions that come with the package: `expert` for each preset, at two to six players."""
