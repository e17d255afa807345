package io.github.rpcresources.autoconfigure.endpoint;

import org.springframework.boot.actuate.autoconfigure.endpoint.PropertiesEndpointAccessResolver;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.EndpointAccessResolver;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.context.ApplicationContext;

/** What the admin endpoint may do. Boot maps only the permitted operations, except under Cloud Foundry's path, where it maps all. */
final class AdminAccess {
    static final String KEY = "management.endpoint." + AdminEndpoint.ID + ".access";

    private final Access permitted;

    AdminAccess(ApplicationContext context) {
        EndpointId id = EndpointId.of(AdminEndpoint.ID);
        var properties = new PropertiesEndpointAccessResolver(context.getEnvironment());
        EndpointAccessResolver apps =
                context.getBeanProvider(EndpointAccessResolver.class).getIfUnique(() -> properties);
        permitted = properties.accessFor(id, Access.NONE).cap(apps.accessFor(id, Access.NONE));
    }

    boolean allowsWrites() {
        return permitted == Access.UNRESTRICTED;
    }

    void checkRead() throws AdminRefusal {
        if (permitted == Access.NONE) {
            throw AdminRefusal.notFound("The endpoint is shut");
        }
    }

    void checkWrite() throws AdminRefusal {
        checkRead();
        if (!allowsWrites()) {
            throw new AdminRefusal(
                    AdminRefusal.STATUS_FORBIDDEN,
                    "The endpoint is read-only. Writes need " + KEY
                            + "=unrestricted, and no lower management.endpoints.access.max-permitted");
        }
    }
}
