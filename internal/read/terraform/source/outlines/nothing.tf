# Stands for a module that makes nothing which bears on volumes.
