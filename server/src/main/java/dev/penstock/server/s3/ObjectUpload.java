package dev.penstock.server.s3;

import com.google.common.io.ByteSource;
import com.google.common.io.Closeables;
import com.google.common.io.MoreFiles;
import com.google.common.math.LongMath;
import dev.penstock.spi.s3.S3Url;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.math.RoundingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.utils.Md5Utils;

/**
 * Stores one file, in one request or as a multipart upload. When a reply is lost the SDK repeats the request, and S3 may
 * then refuse it because the first attempt has taken effect. So the object carries the id of this upload, which tells
 * that case from another writer's object.
 */
final class ObjectUpload {
    private static final String MARK = "penstock-upload";
    private static final int MOST_PIECES = 10_000;
    private static final int PRECONDITION_FAILED = 412;

    private final S3Client client;
    private final S3Url object;
    private final Path file;
    private final @Nullable String ifNoneMatch;
    private final RequestCounter requests;
    private final String mark = UUID.randomUUID().toString();
    private final List<InputStream> opened = new ArrayList<>();

    ObjectUpload(S3Client client, S3Url object, Path file, boolean onlyIfAbsent, RequestCounter requests) {
        this.client = client;
        this.object = object;
        this.file = file;
        this.ifNoneMatch = onlyIfAbsent ? "*" : null;
        this.requests = requests;
    }

    /** Returns false if the key had to be free, and was not. */
    boolean run(long pieceBytes) {
        try {
            long size = Files.size(file);
            if (size <= pieceBytes) {
                putWhole(size);
            } else {
                putPieces(size, Math.max(pieceBytes, LongMath.divide(size, MOST_PIECES, RoundingMode.UP)));
            }
            return true;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (S3Exception e) {
            boolean isTaken = e.statusCode() == PRECONDITION_FAILED;
            if ((isTaken || isGone(e)) && hasLanded()) {
                return true;
            }
            if (isTaken) {
                return false;
            }
            throw e;
        } finally {
            closeStreams();
        }
    }

    private void putWhole(long size) throws IOException {
        ByteSource bytes = MoreFiles.asByteSource(file);
        String digest = digest(bytes);
        client.putObject(
                put -> put.bucket(object.bucket())
                        .key(object.key())
                        .metadata(Map.of(MARK, mark))
                        .ifNoneMatch(ifNoneMatch)
                        .contentMD5(digest),
                body(bytes, size));
        requests.countWritten(size);
    }

    private void putPieces(long size, long pieceBytes) throws IOException {
        String id = client.createMultipartUpload(create ->
                        create.bucket(object.bucket()).key(object.key()).metadata(Map.of(MARK, mark)))
                .uploadId();
        try {
            List<CompletedPart> pieces = new ArrayList<>();
            for (long offset = 0; offset < size; offset += pieceBytes) {
                pieces.add(putPiece(id, pieces.size() + 1, offset, Math.min(pieceBytes, size - offset)));
            }
            client.completeMultipartUpload(complete -> complete.bucket(object.bucket())
                    .key(object.key())
                    .uploadId(id)
                    .ifNoneMatch(ifNoneMatch)
                    .multipartUpload(upload -> upload.parts(pieces)));
        } catch (IOException | RuntimeException e) {
            try {
                abort(client, object, id);
            } catch (SdkException alsoFailed) {
                e.addSuppressed(alsoFailed);
            }
            throw e;
        }
    }

    private CompletedPart putPiece(String id, int number, long offset, long length) throws IOException {
        ByteSource bytes = MoreFiles.asByteSource(file).slice(offset, length);
        String digest = digest(bytes);
        String tag = client.uploadPart(
                        piece -> piece.bucket(object.bucket())
                                .key(object.key())
                                .uploadId(id)
                                .partNumber(number)
                                .contentMD5(digest),
                        body(bytes, length))
                .eTag();
        requests.countWritten(length);
        return CompletedPart.builder().partNumber(number).eTag(tag).build();
    }

    private static String digest(ByteSource bytes) throws IOException {
        try (InputStream input = bytes.openStream()) {
            return Md5Utils.md5AsBase64(input);
        }
    }

    /** Signing and each attempt read the bytes again. The SDK does not close all the streams that it asks for. */
    private RequestBody body(ByteSource bytes, long length) {
        closeStreams();
        return RequestBody.fromContentProvider(
                () -> {
                    try {
                        InputStream input = bytes.openBufferedStream();
                        opened.add(input);
                        return input;
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                },
                length,
                "application/octet-stream");
    }

    private void closeStreams() {
        opened.forEach(Closeables::closeQuietly);
        opened.clear();
    }

    private boolean hasLanded() {
        try {
            return client.headObject(head -> head.bucket(object.bucket()).key(object.key()))
                    .metadata()
                    .containsValue(mark);
        } catch (NoSuchKeyException e) {
            return false;
        }
    }

    /** Returns false if the upload had already ended. */
    static boolean abort(S3Client client, S3Url object, String id) {
        try {
            client.abortMultipartUpload(
                    abort -> abort.bucket(object.bucket()).key(object.key()).uploadId(id));
            return true;
        } catch (S3Exception e) {
            if (isGone(e)) {
                return false;
            }
            throw e;
        }
    }

    private static boolean isGone(S3Exception failure) {
        return S3Failures.code(failure).equals("NoSuchUpload");
    }
}
