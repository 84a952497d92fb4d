# Every image under one folder, with its versions in another. No database is needed:
# the checkpoint is kept in demo/versions/.reprint. `make demo` runs this job.
# Folders are named from where this file is.
from: ../demo/photos
to: ../demo/versions
versions:
  large: limit:1200x900
  card: fill:600x400
  thumb: fill:200x150
