package dev.penstock.server.s3;

import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.core.interceptor.SdkExecutionAttribute;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;

/** Counts each attempt at a request, since S3 bills each, under the names of ClickHouse's events. */
final class RequestCounter implements ExecutionInterceptor {
    private final Map<String, LongAdder> counts = new ConcurrentHashMap<>();

    @Override
    public void beforeTransmission(Context.BeforeTransmission context, ExecutionAttributes attributes) {
        String operation = attributes.getAttribute(SdkExecutionAttribute.OPERATION_NAME);
        add("S3" + operation.replace("V2", ""), 1);
        add(family(context.httpRequest()) + "Count", 1);
    }

    @Override
    public void afterTransmission(Context.AfterTransmission context, ExecutionAttributes attributes) {
        int status = context.httpResponse().statusCode();
        if (status == 429 || status == 503) {
            add(family(context.httpRequest()) + "Throttling", 1);
        } else if (status >= 400) {
            add(family(context.httpRequest()) + "Errors", 1);
        }
    }

    private static String family(SdkHttpRequest request) {
        boolean reads = request.method() == SdkHttpMethod.GET || request.method() == SdkHttpMethod.HEAD;
        return reads ? "S3ReadRequests" : "S3WriteRequests";
    }

    void countRead(long bytes) {
        add("ReadBufferFromS3Bytes", bytes);
    }

    void countWritten(long bytes) {
        add("WriteBufferFromS3Bytes", bytes);
    }

    private void add(String event, long amount) {
        counts.computeIfAbsent(event, unused -> new LongAdder()).add(amount);
    }

    Map<String, Long> events() {
        Map<String, Long> events = new TreeMap<>();
        counts.forEach((event, count) -> events.put(event, count.sum()));
        return events;
    }
}
