# A CarrierWave layout: a row for each image, and its versions beside its original.
# `make demo-s3` runs this job. Credentials come from the usual AWS variables or files.
name: listing-photos
from: s3://${BUCKET}
rows:
  postgres: ${DATABASE_URL}
  table: images
  id: id
  file: file
  where: deleted_at IS NULL
keys:
  original: uploads/image/file/{id}/{file}
  version: uploads/image/file/{id}/{version}_{file}
versions:
  large: limit:1200x900
  card: fill:600x400
  thumb: fill:200x150
upload:
  cache_control: max-age=31536000
