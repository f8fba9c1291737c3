package dev.penstock.server.s3;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.penstock.spi.s3.ObjectStore;
import dev.penstock.spi.s3.ObjectStores;
import dev.penstock.spi.s3.S3Access;
import dev.penstock.spi.s3.S3Url;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.client.config.ClientOverrideConfiguration;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.retries.api.BackoffStrategy;
import software.amazon.awssdk.services.s3.LegacyMd5Plugin;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;

/**
 * Sets up the SDK's clients. Each is given its region and its credentials, so the SDK looks for neither in the server's
 * environment unless the access asks for that.
 */
public final class AwsObjectStores implements ObjectStores {
    /**
     * @param attempts of each request, and of each read that makes no progress
     * @param firstPause the pauses between attempts are random, and their bound doubles each time
     * @param silence how long a connection may take to open, or to bring the next byte
     * @param pieceBytes a larger file is uploaded in pieces of this size
     * @param pageKeys how many keys one request lists or deletes
     */
    record Limits(int attempts, Duration firstPause, Duration silence, long pieceBytes, int pageKeys) {
        static final Limits DEFAULT = new Limits(5, Duration.ofMillis(200), Duration.ofSeconds(10), 32L << 20, 1000);
    }

    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(5);

    /** Ends an upload that the service has stopped reading, which no timeout of a socket notices. */
    private static final int SILENCES_PER_ATTEMPT = 12;

    private final Limits limits;
    private final RequestCounter requests = new RequestCounter();

    /** Times the attempts of all clients, each of which would otherwise keep five threads. */
    private final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(
            1,
            new ThreadFactoryBuilder()
                    .setDaemon(true)
                    .setNameFormat("penstock-s3-timer")
                    .build());

    public AwsObjectStores() {
        this(Limits.DEFAULT);
    }

    AwsObjectStores(Limits limits) {
        this.limits = limits;
        timer.setRemoveOnCancelPolicy(true);
        timer.setKeepAliveTime(1, TimeUnit.MINUTES);
        timer.allowCoreThreadTimeOut(true);
    }

    @Override
    public ObjectStore open(S3Url url, S3Access access) {
        S3ClientBuilder client = S3Client.builder()
                .region(Region.of(access.region().or(url::region).orElse(Region.US_EAST_1.id())))
                .credentialsProvider(credentials(access.credentials()))
                .defaultsMode(DefaultsMode.LEGACY)
                .httpClientBuilder(UrlConnectionHttpClient.builder()
                        .connectionTimeout(limits.silence())
                        .socketTimeout(limits.silence()))
                .overrideConfiguration(configuration(access))
                // Many services other than Amazon's know only Content-MD5, and no checksums in trailers.
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                .addPlugin(LegacyMd5Plugin.create())
                .serviceConfiguration(service -> service.pathStyleAccessEnabled(url.pathStyle())
                        .chunkedEncodingEnabled(false)
                        .expectContinueEnabled(false));
        if (url.isGlobal()) {
            client.crossRegionAccessEnabled(true);
        } else {
            client.endpointOverride(url.service());
        }
        return new AwsObjectStore(client.build(), url, limits, requests);
    }

    private ClientOverrideConfiguration configuration(S3Access access) {
        BackoffStrategy pauses = BackoffStrategy.exponentialDelay(limits.firstPause(), LONGEST_PAUSE);
        ClientOverrideConfiguration.Builder configuration = ClientOverrideConfiguration.builder()
                .defaultProfileFile(ProfileFile.aggregator().build())
                .apiCallAttemptTimeout(limits.silence().multipliedBy(SILENCES_PER_ATTEMPT))
                .retryStrategy(AwsRetryStrategy.standardRetryStrategy().toBuilder()
                        .maxAttempts(limits.attempts())
                        .backoffStrategy(pauses)
                        .throttlingBackoffStrategy(BackoffStrategy.exponentialDelayHalfJitter(
                                limits.firstPause().multipliedBy(2), LONGEST_PAUSE))
                        .build())
                .scheduledExecutorService(timer)
                .addExecutionInterceptor(requests);
        access.headers().forEach(configuration::putHeader);
        return configuration.build();
    }

    private static AwsCredentialsProvider credentials(S3Access.Credentials credentials) {
        if (credentials instanceof S3Access.Keys keys) {
            return StaticCredentialsProvider.create(keys.sessionToken()
                    .<AwsCredentials>map(
                            token -> AwsSessionCredentials.create(keys.accessKeyId(), keys.secretAccessKey(), token))
                    .orElseGet(() -> AwsBasicCredentials.create(keys.accessKeyId(), keys.secretAccessKey())));
        }
        return credentials instanceof S3Access.Environment
                ? DefaultCredentialsProvider.builder().build()
                : AnonymousCredentialsProvider.create();
    }

    @Override
    public Map<String, Long> events() {
        return requests.events();
    }
}
