# Stores files as a Rails application would, and prints its table as JSON.
# Usage: ruby carrierwave.rb ROOT FILES...   Files joined by commas share a row.
require "json"
require "tmpdir"
require "carrierwave"
require "mini_magick"

root, *rows = ARGV
CarrierWave.configure do |config|
  config.root = root
  config.cache_dir = Dir.mktmpdir
end

class PhotoUploader < CarrierWave::Uploader::Base
  include CarrierWave::MiniMagick

  def store_dir
    "uploads/#{model.class.to_s.underscore}/#{mounted_as}/#{model.id}"
  end

  version :large do
    process resize_to_limit: [300, 200]
  end

  version :fitted, from_version: :large do
    process resize_to_fit: [77, 77]
  end

  version :card do
    process resize_to_fill: [120, 50]

    version :small do
      process resize_to_fit: [50, 50]
    end
  end

  version :padded, if: :featured? do
    process resize_and_pad: [64, 64]
    process convert: "png"
  end

  def featured?(_file)
    model.id.odd?
  end
end

module Shop
  class ProductPhoto
    extend CarrierWave::Mount
    attr_reader :id, :identifiers

    mount_uploaders :pictures, PhotoUploader

    def initialize(id)
      @id = id
    end

    def read_uploader(_column) = identifiers

    def write_uploader(_column, identifiers)
      @identifiers = identifiers
    end
  end
end

table = rows.each_with_index.map do |files, index|
  photo = Shop::ProductPhoto.new(index + 1)
  photo.pictures = files.split(",").map { |file| File.open(file) }
  photo.write_pictures_identifier
  photo.store_pictures!
  { id: photo.id, pictures: photo.identifiers }
end
puts JSON.generate(table)
