package storage

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/reprint/reprint/internal/retry"
)

// action is the permission that a request needs.
type action string

const (
	getObject     action = "s3:GetObject"
	putObject     action = "s3:PutObject"
	listBucket    action = "s3:ListBucket"
	getACL        action = "s3:GetObjectAcl"
	getEncryption action = "s3:GetEncryptionConfiguration"
)

const codeAccessDenied = "AccessDenied"

var (
	expiredCodes = []string{"ExpiredToken", "ExpiredTokenException", "TokenRefreshRequired"}
	fullCodes    = []string{"XMinioStorageFull", "XMinioAdminBucketQuotaExceeded", "QuotaExceeded"}
	badKeyCodes  = []string{
		"KeyTooLongError", "InvalidURI", "InvalidObjectName", "XMinioInvalidObjectName",
		"XMinioInvalidResourceName", "XMinioObjectExistsAsDirectory", "XMinioParentIsObject",
	}
)

// answer returns the HTTP status and the S3 code in an error, or their zero values.
func answer(err error) (status int, code string) {
	if response, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && response.Response != nil {
		status = response.HTTPStatusCode()
	}
	if api, ok := errors.AsType[smithy.APIError](err); ok {
		code = api.ErrorCode()
	}
	return status, code
}

func hasCode(err error, codes ...string) bool {
	_, code := answer(err)
	return slices.Contains(codes, code)
}

// explain turns the SDK's error into an ObjectError, or into one that says what to do.
func (b *bucket) explain(needs action, key string, err error) error {
	if _, outage := errors.AsType[*retry.OutageError](err); outage || kindOf(err) != "" {
		return err
	}
	status, code := answer(err)
	if api, ok := errors.AsType[smithy.APIError](err); ok {
		err = api // without the SDK's request ids
	}
	if remedy := b.remedy(err); remedy != "" {
		return fmt.Errorf("%s (%w)", remedy, err)
	}
	switch {
	case key != "" && slices.Contains(badKeyCodes, code):
		return &ObjectError{Kind: BadKey, Key: key, Err: fmt.Errorf("the server refuses this key (%w)", err)}
	case needs == getObject && (code == "NoSuchKey" || code == "NotFound"):
		if b.prefix != "" { // The key alone would hide a prefix that is wrong, or that the template repeats.
			return &ObjectError{Kind: Missing, Key: key, Err: fmt.Errorf("%w at %q", ErrNotFound, b.Address(key))}
		}
		return missing(key)
	case needs == getObject && code == "InvalidObjectState":
		return &ObjectError{Kind: Archived, Key: key, Err: fmt.Errorf("it is archived; restore it first (%w)", err)}
	case needs == getObject && status == http.StatusForbidden:
		return &ObjectError{Kind: Denied, Key: key, Err: fmt.Errorf(
			"reading it needs s3:GetObject; without s3:ListBucket a missing key looks the same (%w)", err)}
	case needs == getObject && (code == "InvalidRequest" || strings.HasPrefix(code, "KMS.")):
		return &ObjectError{Kind: Denied, Key: key, Err: fmt.Errorf("its encryption key is not available (%w)", err)}
	case status == http.StatusForbidden:
		return fmt.Errorf("access to %s is denied; grant these credentials %s (%w)", b.Address(key), b.grants(needs), err)
	case needs == putObject && status >= http.StatusBadRequest:
		return fmt.Errorf("S3 refused to store %s; check the job's upload settings (%w)", b.Address(key), err)
	}
	return fmt.Errorf("%s failed on %s: %w", needs, b.Address(key), err)
}

// grants names all the permissions that an action takes with the store's options.
func (b *bucket) grants(needs action) string {
	text := string(needs)
	if needs != putObject {
		return text
	}
	upload := b.options.Upload.request()
	if upload.ACL != "" {
		text += " and s3:PutObjectAcl, with Block Public Access off for a public upload.acl"
	}
	if isKMS(string(upload.ServerSideEncryption)) {
		text += ", and kms:GenerateDataKey"
	}
	return text
}

// remedy describes a fault that any request would meet. It is empty for other errors.
func (b *bucket) remedy(err error) string {
	switch {
	case isUntrusted(err):
		return "the S3 server's certificate is not trusted; check the endpoint's host, " +
			"or set AWS_CA_BUNDLE to its authority's PEM file"
	case hasCode(err, expiredCodes...):
		return "the AWS credentials have expired; renew them and run the same command again"
	case hasCode(err, "InvalidAccessKeyId", "InvalidToken", "InvalidTokenId", "SignatureDoesNotMatch"):
		return "S3 rejects the credentials; check AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_SESSION_TOKEN, " +
			"or AWS_PROFILE, and that they belong to this endpoint"
	case hasCode(err, "AllAccessDisabled", "AccountProblem"):
		return "the account or the bucket " + b.name + " is disabled; ask its provider"
	case hasCode(err, "RequestTimeTooSkewed"):
		return "this machine's clock is too far from S3's; set it right"
	case hasCode(err, "NoSuchBucket", "InvalidBucketName"):
		return "the bucket " + b.name + " does not exist; check its name and the endpoint, or create it"
	case hasCode(err, "PermanentRedirect", "AuthorizationHeaderMalformed", "InvalidRegion", "IllegalLocationConstraintException"):
		return "the bucket " + b.name + " is not in " + b.client.Options().Region + "; set s3.region or AWS_REGION"
	case hasCode(err, "AccessControlListNotSupported"):
		return "the bucket " + b.name + " has ACLs turned off; set upload.acl to none"
	case hasCode(err, fullCodes...):
		return "the bucket " + b.name + " is full; free some space or raise its quota, and run the same command again"
	}
	return ""
}
