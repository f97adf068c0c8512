//! RDS Proxy: the proxy, its target group, and its further endpoints.

use aws_sdk_rds::types::{TargetType, UserAuthConfigInfo};

use super::{prelude::*, sorted, sorted_texts, tagged};

pub async fn proxy(it: &Reading<'_>) -> Outcome {
    let request = it.aws.rds().describe_db_proxies().db_proxy_name(it.id);
    let listed = request.into_paginator().items().send();
    let proxy = first(listed.try_collect().read().await?)?;
    let auth = |auth: &UserAuthConfigInfo| {
        json!({
            "AuthScheme": auth.auth_scheme().map(|it| it.as_str()),
            "SecretArn": auth.secret_arn(),
            "Description": auth.description(),
            "IAMAuth": auth.iam_auth().map(|it| it.as_str()),
            "ClientPasswordAuthType": auth.client_password_auth_type().map(|it| it.as_str()),
            "UserName": auth.user_name(),
        })
    };
    let properties = json!({
        "DBProxyName": proxy.db_proxy_name(),
        "EngineFamily": proxy.engine_family(),
        "RoleArn": proxy.role_arn(),
        "VpcSubnetIds": sorted_texts(proxy.vpc_subnet_ids()),
        "VpcSecurityGroupIds": sorted_texts(proxy.vpc_security_group_ids()),
        "RequireTLS": proxy.require_tls(),
        "DebugLogging": proxy.debug_logging(),
        "IdleClientTimeout": proxy.idle_client_timeout(),
        "DefaultAuthScheme": proxy.default_auth_scheme(),
        "EndpointNetworkType": proxy.endpoint_network_type().map(|it| it.as_str()),
        "TargetConnectionNetworkType": proxy.target_connection_network_type().map(|it| it.as_str()),
        "Auth": proxy.auth().iter().map(auth).collect::<Value>(),
    });
    let found = tagged(it, properties, "DBProxyArn", proxy.db_proxy_arn()).await?;
    Ok(found
        .attribute("Endpoint", proxy.endpoint())
        .attribute("VpcId", proxy.vpc_id()))
}

pub async fn target_group(it: &Reading<'_>) -> Outcome {
    let (rds, proxy) = (it.aws.rds(), it.text("DBProxyName")?);
    let groups = rds.describe_db_proxy_target_groups().db_proxy_name(proxy);
    let targets = rds.describe_db_proxy_targets().db_proxy_name(proxy);
    let (groups, targets) = try_join!(
        groups.into_paginator().items().send().try_collect().read(),
        targets.into_paginator().items().send().try_collect().read(),
    )?;
    let group = first(groups.iter().filter(|it| it.is_default() == Some(true)))?;
    let pool = group.connection_pool_config().map(|pool| {
        json!({
            "ConnectionBorrowTimeout": pool.connection_borrow_timeout(),
            "MaxConnectionsPercent": pool.max_connections_percent(),
            "MaxIdleConnectionsPercent": pool.max_idle_connections_percent(),
            "InitQuery": pool.init_query(),
            "SessionPinningFilters": sorted_texts(pool.session_pinning_filters()),
        })
    });
    let registered = |kind: TargetType| {
        let of_kind = targets.iter().filter(|it| it.r#type() == Some(&kind));
        // A cluster's members are listed too, though only the cluster was registered.
        let own = of_kind
            .filter(|it| kind == TargetType::TrackedCluster || it.tracked_cluster_id().is_none());
        sorted(own.filter_map(|target| target.rds_resource_id()))
    };
    let properties = json!({
        "DBProxyName": group.db_proxy_name(),
        "TargetGroupName": group.target_group_name(),
        "ConnectionPoolConfigurationInfo": pool,
        "DBClusterIdentifiers": registered(TargetType::TrackedCluster),
        "DBInstanceIdentifiers": registered(TargetType::RdsInstance),
    });
    Ok(Found::new(properties).attribute("TargetGroupArn", group.target_group_arn()))
}

pub async fn endpoint(it: &Reading<'_>) -> Outcome {
    let request = it.aws.rds().describe_db_proxy_endpoints();
    let pages = request.db_proxy_endpoint_name(it.id).into_paginator();
    let endpoint = first(pages.items().send().try_collect().read().await?)?;
    let properties = json!({
        "DBProxyName": endpoint.db_proxy_name(),
        "DBProxyEndpointName": endpoint.db_proxy_endpoint_name(),
        "TargetRole": endpoint.target_role().map(|it| it.as_str()),
        "VpcSubnetIds": sorted_texts(endpoint.vpc_subnet_ids()),
        "VpcSecurityGroupIds": sorted_texts(endpoint.vpc_security_group_ids()),
        "EndpointNetworkType": endpoint.endpoint_network_type().map(|it| it.as_str()),
    });
    let arn = endpoint.db_proxy_endpoint_arn();
    let found = tagged(it, properties, "DBProxyEndpointArn", arn).await?;
    Ok(found
        .attribute("Endpoint", endpoint.endpoint())
        .attribute("IsDefault", endpoint.is_default())
        .attribute("VpcId", endpoint.vpc_id()))
}
