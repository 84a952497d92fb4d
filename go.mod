module github.com/reprint/reprint

go 1.27.0

require (
	github.com/KimMachineGun/automemlimit v1.0.2
	github.com/agnivade/levenshtein v1.2.2
	github.com/aws/aws-sdk-go-v2 v1.52.1
	github.com/aws/aws-sdk-go-v2/config v1.34.9
	github.com/aws/aws-sdk-go-v2/credentials v1.22.9
	github.com/aws/aws-sdk-go-v2/service/s3 v1.119.8
	github.com/aws/smithy-go v1.35.0
	github.com/cenkalti/backoff/v7 v7.1.5
	github.com/creack/pty v1.1.25
	github.com/disintegration/imaging v1.6.2
	github.com/dustin/go-humanize v1.1.0
	github.com/ebitengine/purego v0.11.3
	github.com/gabriel-vasile/mimetype v1.4.17
	github.com/gen2brain/avif v0.4.4
	github.com/gen2brain/heic v0.4.5
	github.com/gen2brain/webp v0.6.4
	github.com/gofrs/flock v0.13.2
	github.com/google/jsonschema-go v0.4.4
	github.com/jackc/pgx/v5 v5.14.1
	github.com/jinzhu/inflection v1.0.0
	github.com/kballard/go-shellquote v0.0.0-20180428030007-95032a82bc51
	github.com/klauspost/compress v1.21.1
	github.com/kovidgoyal/imaging v1.12.0
	github.com/lmittmann/tint v1.2.1
	github.com/pressly/goose/v3 v3.30.2
	github.com/prometheus/client_golang v1.25.0
	github.com/riverqueue/river v0.52.0
	github.com/riverqueue/river/riverdriver/riverpgxv5 v0.52.0
	github.com/riverqueue/river/rivertype v0.52.0
	github.com/rogpeppe/go-internal v1.16.0
	github.com/spf13/cobra v1.10.2
	github.com/spf13/pflag v1.1.0
	github.com/vbauerster/mpb/v8 v8.17.1
	go.uber.org/goleak v1.3.0
	go.yaml.in/yaml/v4 v4.0.0
	golang.org/x/image v0.49.0
	golang.org/x/sync v0.25.0
	golang.org/x/sys v0.51.0
	golang.org/x/term v0.49.0
	golang.org/x/text v0.45.0
	golang.org/x/time v0.16.0
	modernc.org/sqlite v1.64.0
	pgregory.net/rapid v1.3.0
)

require (
	github.com/VividCortex/ewma v1.2.0 // indirect
	github.com/acarl005/stripansi v0.0.0-20180116102854-5a71ef0e047d // indirect
	github.com/aws/aws-sdk-go-v2/aws/protocol/eventstream v1.8.5 // indirect
	github.com/aws/aws-sdk-go-v2/feature/ec2/imds v1.20.23 // indirect
	github.com/aws/aws-sdk-go-v2/internal/configsources v1.5.26 // indirect
	github.com/aws/aws-sdk-go-v2/internal/endpoints/v2 v2.8.26 // indirect
	github.com/aws/aws-sdk-go-v2/internal/v4a v1.5.26 // indirect
	github.com/aws/aws-sdk-go-v2/service/internal/accept-encoding v1.13.36 // indirect
	github.com/aws/aws-sdk-go-v2/service/internal/checksum v1.11.26 // indirect
	github.com/aws/aws-sdk-go-v2/service/internal/presigned-url v1.14.26 // indirect
	github.com/aws/aws-sdk-go-v2/service/internal/s3shared v1.21.7 // indirect
	github.com/aws/aws-sdk-go-v2/service/signin v1.16.9 // indirect
	github.com/aws/aws-sdk-go-v2/service/sso v1.41.9 // indirect
	github.com/aws/aws-sdk-go-v2/service/ssooidc v1.46.9 // indirect
	github.com/aws/aws-sdk-go-v2/service/sts v1.57.9 // indirect
	github.com/beorn7/perks v1.0.1 // indirect
	github.com/cespare/xxhash/v2 v2.3.0 // indirect
	github.com/clipperhouse/uax29/v2 v2.7.1 // indirect
	github.com/google/uuid v1.6.0 // indirect
	github.com/inconshreveable/mousetrap v1.1.0 // indirect
	github.com/jackc/pgpassfile v1.0.0 // indirect
	github.com/jackc/pgservicefile v0.0.0-20240606120523-5a60cdf6a761 // indirect
	github.com/jackc/puddle/v2 v2.2.4 // indirect
	github.com/kovidgoyal/go-parallel v1.1.1 // indirect
	github.com/mattn/go-isatty v0.0.24 // indirect
	github.com/mattn/go-runewidth v0.0.34 // indirect
	github.com/mfridman/interpolate v0.2.0 // indirect
	github.com/munnerz/goautoneg v0.0.0-20191010083416-a7dc8b61c822 // indirect
	github.com/ncruces/go-strftime v1.3.0 // indirect
	github.com/pandatix/go-abnf v0.5.5 // indirect
	github.com/pbnjay/memory v0.0.0-20210728143218-7b4eea64cf58 // indirect
	github.com/prometheus/client_model v0.6.3 // indirect
	github.com/prometheus/common v0.75.0 // indirect
	github.com/prometheus/procfs v0.23.0 // indirect
	github.com/remyoudompheng/bigfft v0.0.0-20230129092748-24d4a6f8daec // indirect
	github.com/riverqueue/river/riverdriver v0.52.0 // indirect
	github.com/riverqueue/river/rivershared v0.52.0 // indirect
	github.com/tetratelabs/wazero v1.12.0 // indirect
	github.com/tidwall/gjson v1.22.4 // indirect
	github.com/tidwall/match v1.2.3 // indirect
	github.com/tidwall/pretty v1.4.0 // indirect
	github.com/tidwall/sjson v1.2.14 // indirect
	github.com/vbauerster/cupwriter v0.0.6 // indirect
	go.uber.org/multierr v1.11.0 // indirect
	golang.org/x/tools v0.54.0 // indirect
	google.golang.org/protobuf v1.36.12 // indirect
	modernc.org/libc v1.83.7 // indirect
	modernc.org/mathutil v1.7.1 // indirect
	modernc.org/memory v1.13.2 // indirect
)
