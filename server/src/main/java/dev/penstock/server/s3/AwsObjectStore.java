package dev.penstock.server.s3;

import com.google.common.collect.Lists;
import dev.penstock.spi.s3.ObjectStore;
import dev.penstock.spi.s3.ObjectStoreException;
import dev.penstock.spi.s3.ObjectStoreException.Reason;
import dev.penstock.spi.s3.S3Url;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import software.amazon.awssdk.services.s3.model.S3Error;

/** One bucket. The SDK repeats a failed request, and this class and its helpers see to what that leaves open. */
final class AwsObjectStore implements ObjectStore {

    private final S3Client client;
    private final S3Url url;
    private final AwsObjectStores.Limits limits;
    private final RequestCounter requests;

    AwsObjectStore(S3Client client, S3Url url, AwsObjectStores.Limits limits, RequestCounter requests) {
        this.client = client;
        this.url = url;
        this.limits = limits;
        this.requests = requests;
    }

    @Override
    public Optional<ObjectInfo> head(String key) {
        try {
            HeadObjectResponse found = call(
                    "look for",
                    key,
                    () -> client.headObject(head -> head.bucket(url.bucket()).key(key)));
            return Optional.of(info(key, found.contentLength(), found.lastModified()));
        } catch (ObjectStoreException e) {
            if (e.reason() == Reason.NO_SUCH_KEY) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private static ObjectInfo info(String key, @Nullable Long sizeBytes, @Nullable Instant modified) {
        return new ObjectInfo(
                key, Objects.requireNonNullElse(sizeBytes, 0L), Objects.requireNonNullElse(modified, Instant.EPOCH));
    }

    @Override
    public InputStream get(String key) {
        return new ObjectDownload(client, url.withKey(key), 0, OptionalLong.empty(), limits.attempts(), requests);
    }

    @Override
    public InputStream get(String key, long offset, long length) {
        return new ObjectDownload(
                client, url.withKey(key), offset, OptionalLong.of(offset + length), limits.attempts(), requests);
    }

    @Override
    public void put(String key, Path file) {
        upload(key, file, false);
    }

    @Override
    public boolean putIfAbsent(String key, Path file) {
        return upload(key, file, true);
    }

    private boolean upload(String key, Path file, boolean onlyIfAbsent) {
        ObjectUpload upload = new ObjectUpload(client, url.withKey(key), file, onlyIfAbsent, requests);
        return call("write", key, () -> upload.run(limits.pieceBytes()));
    }

    /** A page may be short, or even empty, and still not be the last. */
    @Override
    public Stream<ObjectInfo> list(String prefix) {
        return Stream.iterate(
                        Optional.of(page(prefix, null)),
                        Optional::isPresent,
                        page -> page.filter(last -> Boolean.TRUE.equals(last.isTruncated()))
                                .map(ListObjectsV2Response::nextContinuationToken)
                                .map(token -> page(prefix, token)))
                .flatMap(page -> page.orElseThrow().contents().stream())
                .map(object -> info(object.key(), object.size(), object.lastModified()));
    }

    private ListObjectsV2Response page(String prefix, @Nullable String token) {
        return call(
                "list",
                prefix,
                () -> client.listObjectsV2(list -> list.bucket(url.bucket())
                        .prefix(prefix)
                        .maxKeys(limits.pageKeys())
                        .continuationToken(token)));
    }

    /** The answer to a request is 200 even if some of its keys have failed. */
    @Override
    public void delete(List<String> keys) {
        for (List<String> batch : Lists.partition(keys, limits.pageKeys())) {
            List<ObjectIdentifier> objects = batch.stream()
                    .map(key -> ObjectIdentifier.builder().key(key).build())
                    .toList();
            List<S3Error> errors = call(
                    "delete",
                    batch.get(0),
                    () -> client.deleteObjects(request -> request.bucket(url.bucket())
                                    .delete(delete -> delete.objects(objects).quiet(true)))
                            .errors());
            for (S3Error error : errors) {
                if (!"NoSuchKey".equals(error.code())) {
                    throw new ObjectStoreException(
                            "AccessDenied".equals(error.code()) ? Reason.REFUSED : Reason.UNAVAILABLE,
                            "Cannot delete %s: the service answered %s"
                                    .formatted(url.withKey(error.key()), error.code()));
                }
            }
        }
    }

    @Override
    public List<UnfinishedUpload> unfinishedUploads(String prefix) {
        return call(
                "list the uploads in",
                prefix,
                () ->
                        client
                                .listMultipartUploadsPaginator(
                                        list -> list.bucket(url.bucket()).prefix(prefix))
                                .uploads()
                                .stream()
                                .map(upload -> new UnfinishedUpload(upload.key(), upload.uploadId()))
                                .toList());
    }

    @Override
    public void abort(UnfinishedUpload upload) {
        call(
                "abort the upload of",
                upload.key(),
                () -> ObjectUpload.abort(client, url.withKey(upload.key()), upload.id()));
    }

    private <T> T call(String verb, String key, Supplier<T> request) {
        return S3Failures.translating(verb, url.withKey(key), request);
    }

    @Override
    public void close() {
        client.close();
    }
}
