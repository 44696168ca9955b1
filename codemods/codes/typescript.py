"""SM4xx: findings that only TypeScript and JavaScript have."""
