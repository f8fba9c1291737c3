package dev.penstock.spi.s3;

import dev.penstock.PenstockException;
import java.util.Map;

/** Opens buckets. The server implements it with AWS's SDK, which the engine therefore does not need. */
public interface ObjectStores {
    /** Those of an embedded engine. */
    ObjectStores NONE = (url, access) -> {
        throw PenstockException.unsupported("S3 in an embedded engine");
    };

    /** Opens the URL's bucket, whatever its key. That is cheap, and sends no request. */
    ObjectStore open(S3Url url, S3Access access);

    /** The requests and bytes of all stores so far, retries included, by the names of ClickHouse's events. */
    default Map<String, Long> events() {
        return Map.of();
    }
}
