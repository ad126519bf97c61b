"""Each component's workload, Services, ConfigMaps and Secrets."""
