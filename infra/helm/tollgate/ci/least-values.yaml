image: { repository: registry.example.com/tollgate }
envSecret: tollgate-env
temporal: { address: 'temporal-frontend.temporal:7233' }
