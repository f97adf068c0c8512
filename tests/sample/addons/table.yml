# A DynamoDB table, and the policy that lets the workload use it.
Parameters:
  App: { Type: String }
  Env: { Type: String }
  Name: { Type: String }
Resources:
  carts:
    Type: AWS::DynamoDB::Table
    Properties:
      TableName: !Sub ${App}-${Env}-${Name}-carts
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - { AttributeName: customer, AttributeType: S }
      KeySchema:
        - { AttributeName: customer, KeyType: HASH }
  cartsAccessPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: !Sub Use of ${carts}
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [dynamodb:GetItem, dynamodb:PutItem, dynamodb:Query]
            Resource: !Sub ${ carts.Arn}
Outputs:
  cartsName:
    Value: !Ref carts
  cartsAccessPolicy:
    Value: !Ref cartsAccessPolicy
