package dev.penstock.server.access;

import static dev.penstock.spi.ErrorCode.INVALID_CONFIG_PARAMETER;

import dev.penstock.PenstockException;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLSocket;
import org.eclipse.jetty.util.ssl.SslContextFactory;

/**
 * The PEM files of HTTPS.
 *
 * @param identity the certificate and key that the server presents; without it, the listener speaks plain HTTP
 * @param authorities the certificates that a caller trusts; without them, the JVM's
 */
public record TlsFiles(Optional<Identity> identity, Optional<Path> authorities) {
    public static final TlsFiles NONE = new TlsFiles(Optional.empty(), Optional.empty());

    /** The stores exist only in memory. */
    private static final String STORE_PASSWORD = "penstock";

    /** The first certificate in its file is the server's own, and the others are its issuers. */
    public record Identity(Path certificate, Path key) {}

    Optional<SslContextFactory.Server> forServer() throws IOException {
        if (identity.isEmpty()) {
            return Optional.empty();
        }
        List<Certificate> chain = PemReader.certificates(identity.get().certificate());
        PrivateKey key = PemReader.privateKey(identity.get().key(), chain.get(0).getPublicKey());
        SslContextFactory.Server factory = new SslContextFactory.Server();
        try {
            KeyStore store = emptyStore();
            store.setKeyEntry("own", key, STORE_PASSWORD.toCharArray(), chain.toArray(Certificate[]::new));
            factory.setKeyStore(store);
        } catch (GeneralSecurityException e) {
            throw new PenstockException(
                    INVALID_CONFIG_PARAMETER,
                    "%s must hold the server's certificate, and then each one's issuer: %s"
                            .formatted(identity.get().certificate(), e.getMessage()),
                    e);
        }
        factory.setKeyStorePassword(STORE_PASSWORD);
        factory.setRenegotiationAllowed(false);
        return Optional.of(factory);
    }

    /** Puts the server's side of TLS over a connection that has been accepted. */
    public interface SocketLayer {
        Socket over(Socket network) throws IOException;
    }

    /** TLS for a port that Jetty does not serve, with the protocols and ciphers of HTTPS. */
    public SocketLayer forSockets() throws IOException {
        SslContextFactory.Server factory = forServer()
                .orElseThrow(() -> new PenstockException(
                        INVALID_CONFIG_PARAMETER,
                        "tcp_port_secure needs a certificate and its key. Name them under tls in the config"));
        JettyLifeCycle.start(factory, "TLS");
        return network -> {
            SSLSocket socket =
                    (SSLSocket) factory.getSslContext().getSocketFactory().createSocket(network, null, true);
            socket.setSSLParameters(factory.customize(socket.getSSLParameters()));
            return socket;
        };
    }

    /** TLS for a client, which checks the server's host name against its certificate. */
    public SslContextFactory.Client forClient() throws IOException {
        SslContextFactory.Client factory = new SslContextFactory.Client();
        if (authorities.isPresent()) {
            try {
                KeyStore store = emptyStore();
                for (Certificate certificate : PemReader.certificates(authorities.get())) {
                    store.setCertificateEntry(String.valueOf(store.size()), certificate);
                }
                factory.setTrustStore(store);
            } catch (GeneralSecurityException e) {
                throw new IllegalStateException(e);
            }
        }
        return factory;
    }

    private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        return store;
    }
}
